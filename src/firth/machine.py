"""What this process may use of the machine. In a container or a batch job, that is less than it has.

Linux sets such limits on control groups, which nest: the process is held to those of its own group and of
every group above it. Versions 1 and 2 of their interface give the files different names.
"""

import math
import os
from functools import cache
from pathlib import Path, PurePosixPath

_CGROUP = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def cpus() -> int:
    """The CPUs that this process may run on, within its quota."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for group in _groups("cpu"):
        quota = _numbers(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if len(quota) == 2:
            count = min(count, math.ceil(quota[0] / quota[1]))
    return count


def free_memory() -> int:
    """The bytes that this process can still take without swapping or being killed."""
    import psutil

    free = psutil.virtual_memory().available
    for group in _groups("memory"):
        if limits := _numbers(group, "memory.max", "memory.high", "memory.limit_in_bytes"):
            free = min(free, min(limits) - _used_memory(group))
    return max(free, 0)


def require_memory(size: int, what: str, advice: str) -> None:
    """Refuse at once a job whose `what` would not fit."""
    free = free_memory()
    if size > free:
        raise ValueError(f"{what} would take {show_size(size)}, but {show_size(free)} is free; {advice}")


def show_size(size: float) -> str:
    """Bytes in decimal units, such as `2.4 GB`."""
    power = min(int(math.log10(max(size, 1))) // 3, 5)
    return f"{size / 1000**power:.{min(power, 1)}f} {('bytes', 'kB', 'MB', 'GB', 'TB', 'PB')[power]}"


def _used_memory(group: Path) -> int:
    """What all the group's processes hold, but for pages of files, mapped or not: Linux can drop those."""
    statistics = dict(line.split() for line in _read(group / "memory.stat").splitlines())
    prefix = "total_" if "total_active_file" in statistics else ""  # version 1's sum over inner groups
    kinds = ("active_file", "inactive_file", "slab_reclaimable")
    droppable = sum(int(statistics.get(prefix + kind, 0)) for kind in kinds)
    return max(sum(_numbers(group, "memory.current", "memory.usage_in_bytes")) - droppable, 0)


@cache
def _groups(controller: str) -> list[Path]:
    """The folders of this process's group for that resource, and of the groups above it."""
    paths = {}
    for line in _read(_MEMBERSHIP).splitlines():
        _, controllers, path = line.split(":", 2)  # version 2 names no controller
        paths.update(dict.fromkeys(controllers.split(","), path))
    root = _CGROUP / controller if controller in paths else _CGROUP
    names = PurePosixPath(paths.get(controller, paths.get("", "/"))).parts[1:]
    while names and not os.path.isdir(root.joinpath(*names)):  # noqa: PTH112 (Path's may raise)
        names = names[1:]  # a container sees its own group as the root
    return [root.joinpath(*names[:depth]) for depth in range(len(names) + 1)]


def _numbers(group: Path, *names: str) -> list[int]:
    """The values in those of a group's files that exist. "No limit" is written as max or -1, and left out."""
    return [int(word) for name in names for word in _read(group / name).split() if word.isdigit()]


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""
