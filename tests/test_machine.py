from types import SimpleNamespace

import pytest

from firth import machine

GB = 10**9


@pytest.fixture
def groups(tmp_path, monkeypatch):
    """Lays out control groups on a machine with 64 CPUs and 500 GB free."""
    monkeypatch.setattr(machine, "_CGROUP", tmp_path)
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "_groups", machine._groups.__wrapped__)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=500 * GB))

    def lay_out(membership, files):
        for name, text in {"membership": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return lay_out


def quota(group, microseconds):
    return {f"cpu/{group}/cpu.cfs_quota_us": microseconds, f"cpu/{group}/cpu.cfs_period_us": 100_000}


def test_a_system_without_control_groups_has_the_whole_machine(groups):
    assert (machine.cpus(), machine.free_memory()) == (64, 500 * GB)


@pytest.mark.parametrize(
    ("membership", "files", "cpus"),
    [
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/job/step", {"job/step/cpu.max": "250000 100000", "other/cpu.max": "1 100000"}, 3),
        ("0::/job/step", {"job/cpu.max": "400000 100000", "job/step/cpu.max": "max 100000"}, 4),
        ("0::/job/a:b", {"job/cpu.max": "400000 100000", "job/a:b/cpu.max": "800000 100000"}, 4),
        ("3:cpuset:/\n2:cpu,cpuacct:/job/step\n0::/", quota("job", 200_000) | quota("job/step", -1), 2),
        ("2:cpu:/docker/abc", quota(".", 500_000), 5),
        ("2:cpu:/docker/abc/job", quota(".", 500_000) | quota("job", 300_000), 3),
    ],
)
def test_the_tightest_quota_of_cpus_holds(groups, membership, files, cpus):
    groups(membership, files)
    assert machine.cpus() == cpus


VERSION_2 = {
    "job/memory.max": 16 * GB,
    "job/memory.current": 15 * GB,
    "job/memory.stat": f"anon {5 * GB}\nshmem {GB}\nactive_file {7 * GB}\ninactive_file {2 * GB}",
    "job/step/memory.max": "max",
    "job/step/memory.current": GB,
}
VERSION_1 = {
    "memory/job/memory.limit_in_bytes": 16 * GB,
    "memory/job/memory.usage_in_bytes": 15 * GB,
    "memory/job/memory.stat": f"active_file 0\ntotal_active_file {7 * GB}\ntotal_inactive_file {2 * GB}",
    "memory/job/step/memory.limit_in_bytes": 2**63 - 4096,
}


@pytest.mark.parametrize(
    ("membership", "files", "free"),
    [
        ("0::/job/step", VERSION_2, 10),
        ("0::/job/step", VERSION_2 | {"job/step/memory.max": 4 * GB}, 3),
        ("0::/job/step", VERSION_2 | {"job/memory.high": 2 * GB}, 0),
        ("4:memory:/job/step\n0::/", VERSION_1, 10),
        ("0::/", {"memory.max": 8 * GB, "memory.current": GB}, 7),
    ],
)
def test_other_processes_use_memory_and_pages_of_files_do_not(groups, membership, files, free):
    groups(membership, files)
    assert machine.free_memory() == free * GB
