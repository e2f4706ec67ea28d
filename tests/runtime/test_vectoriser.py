"""Kernels that must be vectorised, and must then leave the same bytes as in work-groups of one work-item."""

import itertools
import random
import uuid

import pytest

ITEMS, GROUP = 256, 64
BYTES = 1 << 18
# Enough arithmetic that vector code pays, whatever the accesses cost.
START = ("int g = get_global_id(0); uint h = in[g]; "
         "for (int i = 0; i < 8 * n; i++) for (int j = 0; j < n; j++) h = (h ^ h >> 7) * 69069 + j;")


@pytest.fixture
def check(device, capfd, monkeypatch):
    numbers = device.buffer(random.Random(1).randbytes(BYTES))

    def compare(body, before=""):
        # A kernel from the cache would get no remark.
        kernel = device.kernel(f"{before} kernel void k(global uint* out, global const uint* in, int n) "
                               f"{{ int _{uuid.uuid4().hex}; {START} {body} }}")
        alone = device.ints_from(kernel, BYTES // 4, [ITEMS], [1], numbers, (5).to_bytes(4, "little"))
        with monkeypatch.context() as patch:
            patch.setenv("POCL_VECTORIZER_REMARKS", "1")
            together = device.ints_from(kernel, BYTES // 4, [ITEMS], [GROUP], numbers, (5).to_bytes(4, "little"))
        assert "work-items vectorised" in capfd.readouterr().err, body
        assert any(alone) and together == alone, body

    return compare


# Offsets in elements, for a vector of N elements.
PLACES = ["g * N", "(255 - g) * N", "g * (N + 1)", "g * 2 * N", "g * (N + n)", "(g * 37 + n) % 256 * N"]


def test_vectors_are_loaded_and_stored_at_any_distance(check, subset):
    for element, count, place in subset(itertools.product(["uint", "ulong"], [2, 3, 4, 8, 16], PLACES), 7):
        weights = f"({element}{count})({', '.join(str(3 + 2 * at) for at in range(count))})"
        read, write = f"vload{count}(0, (global {element}*)in + {place})", f"(global {element}*)out + {place}"
        check(f"vstore{count}({read} * {weights} + h, 0, {write});"
              f"if (h & 4) vstore{count}(vload{count}(0, (global {element}*)in + 4096 + {place}) ^ h, 0, {write} + 16384);",
              f"#define N {count}\n")


PRIVATE = {
    "fields of several sizes": """struct { ulong wide[3]; uint words[5]; ushort small[4]; uchar bytes[4]; double real; } s = {0};
        s.wide[n % 3] = (ulong)h * h; s.words[h % 5] = g; s.small[n & 3] = h; s.bytes[h >> 8 & 3] = h; s.real = h;
        if (h & 1) s.wide[h % 3] += 1ul << 40 | 7;
        if (h & 2) s.small[n & 1] += g;
        ulong all = s.wide[(n + 3) % 3] ^ s.wide[g % 3];
        out[g] = all + (all >> 32) + s.words[g % 5] + s.small[1] + s.small[g & 3] + s.bytes[g & 3] + (uint)(s.real / 3);""",
    "bytes of longs": """union { ulong wide[4]; uchar bytes[32]; } u;
        for (int i = 0; i < 4; i++) u.wide[i] = (ulong)h * (h + i);
        u.bytes[h & 31] ^= g; u.bytes[n] += 3; out[g] = u.wide[g & 3] >> (h & 32) ^ u.bytes[g & 31];""",
    "a long array of zeros": "uint a[100] = {0}; a[h % 100] = g + 1; a[n] += 2; out[g] = a[g % 100] + a[h % 100] * 3;",
    "zeros of a length of its own": """uint a[40]; for (int i = 0; i < 40; i++) a[i] = h + i;
        for (int i = 0; i < h % 37; i++) a[i] = 0;
        out[g] = a[g % 40] + a[39];""",
    "a long copy": """typedef struct { ushort a[150]; } T; T t = ((global T*)in)[g]; t.a[h % 150] = g; ((global T*)out)[g] = t;""",
    "stores under a mask": """uchar w[16]; for (int j = 0; j < 16; j++) w[j] = in[g + j * n] + h;
        for (int j = 1; j < 11 + n; j++) { uchar v = w[j]; int m = j; for (; m > 0 && w[m - 1] > v; m--) w[m] = w[m - 1]; w[m] = v; }
        out[g] = w[n] << 8 | w[g & 15];""",
}


@pytest.mark.parametrize("name", PRIVATE)
def test_private_variables(check, name):
    check(PRIVATE[name])


@pytest.mark.parametrize("body", [
    "volatile uint sum = 0; for (int i = 0; i < n; i++) sum += h >> i; out[g] = sum;",
    "((volatile global uint*)out)[g] = h + ((volatile global uint*)in)[g + n];",
    "local uint all[64]; volatile local uint* own = all + get_local_id(0); *own = h; *own ^= g; out[g] = *own;"])
def test_volatile_accesses(check, body):
    check(body)


def test_high_halves_of_long_products(check):
    check("ulong a = ((global ulong*)in)[g], b = a * h; ulong c = mul_hi(a, b) + mul_hi((long)b, (long)a) * 3 + mul_hi(a, ~12345ul);"
          "((global ulong*)out)[g] = c;")


def test_deep_conditions_do_not_keep_a_loop_scalar(check):
    depth = 12
    check("".join(f"if (in[g + {at}] % 64) {{ h += in[g + {at}];" for at in range(depth))
          + "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int m = 0; m < n; m++) for (int p = 0; p < n; p++) h = h * h + 1;"
          + "".join(f"out[g + {ITEMS * at}] = h; }}" for at in range(depth)))
