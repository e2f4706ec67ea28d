# Run at the start of a linked Python. A loader reads one folder, so this keeps one that has every runtime that
# the program would get anyway, and then ours. It is checked at each start, since drivers come and go.
# src/ops/environment/ordered_vendors.hpp gives the folder's layout. This must work with Python 3.6.
import os


def registrations(folder: bytes) -> "list[bytes]":
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(b".icd")]
    except OSError:
        return []


def by_library(folders: "list[bytes]") -> "dict[bytes, bytes]":
    files: "dict[bytes, bytes]" = {}
    for folder in folders:
        for path in registrations(folder):
            if os.path.isfile(path) and os.access(path, os.R_OK):
                with open(path, "rb") as file:
                    files.setdefault(file.read(65536).strip(), path)
    return files


def fill(merged: bytes, sources: "list[bytes]") -> None:
    slots = [os.path.join(merged, b"%d.icd" % number) for number in range(len(sources))]
    for slot in slots:
        try:
            os.symlink(os.path.basename(slot)[:-4], slot)
        except FileExistsError:
            pass
    listed = registrations(merged)
    for slot, source in zip([slot for slot in listed if slot in slots], sources):
        if not os.path.islink(slot[:-4]) or os.readlink(slot[:-4]) != source:
            unfinished = os.path.join(merged, os.urandom(8).hex().encode() + b".new")
            os.symlink(source, unfinished)
            os.rename(unfinished, slot[:-4])
    for spare in set(listed) - set(slots):
        try:
            os.unlink(spare)
        except FileNotFoundError:
            pass


def add_runtimes(others: "list[bytes]", ours: bytes, merged: bytes) -> None:
    if os.environ.get("OCL_ICD_VENDORS") or os.environ.get("OPENCL_VENDOR_PATH"):
        return
    try:
        own = by_library([ours])
        if own:
            fill(merged, [path for library, path in by_library(others).items() if library not in own] + list(own.values()))
            os.environb[b"OCL_ICD_VENDORS"] = merged + b"/"
    except OSError:
        # A folder that is out of date could hide a driver, so the program goes without ours.
        pass
