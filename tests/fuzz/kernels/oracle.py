"""The right result of a case: the same source compiled as C by GCC, unoptimised, with no LLVM and no OpenCL.

It also refuses a case that has no one right result, which is what lets the shrinker cut freely.
"""

import re
import subprocess
from pathlib import Path

from case import Case

AS_C = Path(__file__).resolve().parent / "as_c"
FLAGS = ["-O0", "-pipe", "-shared", "-fPIC", "-nostdlib", "-fsigned-char", "-ffp-contract=off", "-fno-builtin",
         # Without it, GCC makes a negative zero of "-(double)zero + 0.0".
         "-frounding-math",
         "-Werror=implicit-function-declaration", "-Werror=implicit-int", "-Wno-psabi", "-Wno-attributes",
         "-fsanitize=thread,shift,signed-integer-overflow,integer-divide-by-zero,bounds,float-cast-overflow",
         "-fsanitize-undefined-trap-on-error", "--param=tsan-instrument-func-entry-exit=0"]
VECTOR = r"(?:u?(?:char|short|int|long)|float)\d+"


class Undefined(Exception):
    """The case does not compile, or its result is not defined."""


def swizzle(match: re.Match[str]) -> str:
    name, lanes = match.groups()
    return f"((__typeof__({name})){{{', '.join(f'{name}[{lane}]' for lane in lanes)}}})"


def as_c(source: str) -> str:
    """Rewrites the few parts of OpenCL C that the macros in as_c/ cannot express."""
    source = re.sub(r"^( *(?:volatile )?)local (\w+ \w+(?:\[\d+\])*;)", r"\1LOCAL_VARIABLE \2", source, flags=re.M)
    source = re.sub(r"\b(sub_group|work_group)_(?:scan_)?(reduce|inclusive|exclusive)_(\w+)\(",
                    lambda match: f"FOLD({match[2]}, {match[1].upper()}, {match[3]}, ", source)
    source = source.replace("return; // early", "return leave_group();")
    source = re.sub(rf"\(({VECTOR})\)\(", r"VECTOR(\1, ", source)
    source = re.sub(rf"\b(convert|as)_({VECTOR})\(", lambda match: f"{match[1].upper()}({match[2]}, ", source)
    return re.sub(r"\.s(\d)\b", r"[\1]", re.sub(r"(\w+)\.s(\d\d+)\b", swizzle, source))


def description(case: Case) -> str:
    """The `struct Program` of work_items.h."""
    names = [argument.name for argument in case.arguments]
    passed = [f"*({argument.words[0]}*)blocks[{at}]" if argument.role == "value" else
              f"blocks[{names.index(argument.words[0]) if argument.role == 'alias' else at}]"
              for at, argument in enumerate(case.arguments)]
    blocks = ", ".join(f"{{{len(argument.contents())}, {int(argument.role == 'scratch')}}}" for argument in case.arguments)
    launch = case.launch
    sizes = ", ".join("{%d, %d, %d}" % (*given, rest, rest, rest)[:3]
                      for given, rest in [(launch.global_size, 1), (launch.local_size or (), 1), (launch.offset, 0)])
    required = re.search(r"intel_reqd_sub_group_size\((\d+)\)", case.source)
    return f"""
        static void run_work_item(void** blocks) {{ k({', '.join(passed)}); }}
        LOCAL_VARIABLE char never_empty;
        extern char __start_local_variables[], __stop_local_variables[];
        const struct Program program = {{{{{len(launch.global_size)}, {sizes}, {required[1] if required else 1}}}, {len(names)},
                                        (const struct Block[]){{{blocks}}},
                                        run_work_item, __start_local_variables, __stop_local_variables}};
    """


def build_runner(folder: Path) -> Path:
    runner = folder / "work_items"
    subprocess.run(["gcc", "-O2", "-rdynamic", AS_C / "work_items.c", AS_C / "races.c", "-o", runner, "-ldl"], check=True)
    return runner


class Oracle:
    def __init__(self, runner: Path, folder: Path) -> None:
        self.runner, self.library = runner, folder / "kernel.so"

    def run(self, case: Case) -> list[bytes]:
        """What each buffer holds afterwards."""
        source = f'#include "collectives.h"\n{as_c(case.source)}{description(case)}'
        built = subprocess.run(["gcc", *FLAGS, "-I", AS_C, "-x", "c", "-", "-lgcc", "-o", self.library], input=source,
                               capture_output=True, text=True, check=False)
        if built.returncode != 0:
            raise Undefined(built.stderr)
        before = [argument.contents() for argument in case.arguments]
        ran = subprocess.run([self.runner, self.library], input=b"".join(before), capture_output=True, check=False)
        if ran.returncode != 0:
            trapped = f"undefined arithmetic, a bad index or no end: signal {-ran.returncode}"
            raise Undefined(ran.stderr.decode().strip() or trapped)
        buffers, at = [], 0
        for argument, contents in zip(case.arguments, before):
            if argument.role == "buffer":
                buffers.append(ran.stdout[at:at + len(contents)])
            at += len(contents)
        return buffers
