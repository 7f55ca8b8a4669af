"""What the tests of the accelerator suites share."""

from conftest import PROGRAM

STAND_INS = PROGRAM.parent / "tests" / "stand_ins"
NO_GPUS = {"VK_ICD_FILENAMES": "/nonexistent", "VK_DRIVER_FILES": "/nonexistent", "CUDA_VISIBLE_DEVICES": ""}


def pick(rows, /, **wanted):
    """The kernel rows whose fields or parameters have these values."""
    return [row for row in rows
            if all({**row["parameters"], **row}.get(key) == value for key, value in wanted.items())]


def value(rows, /, **wanted):
    (row,) = pick(rows, **wanted)
    return row["value"]


def refused(perfdb, tmp_path, *arguments, status=3, env=None):
    """The complaint of a `measure` that must leave neither a database nor a result file."""
    done = perfdb("measure", *arguments, "--output", tmp_path / "refused.json", status=status, env=env)
    assert not perfdb.database.exists() and not (tmp_path / "refused.json").exists()
    return done.stderr
