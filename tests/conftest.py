import os
from pathlib import Path

import pytest
from hypothesis import settings

# Tests run two at a time on two cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data, which is no part of the repository."""
    folder = Path(os.environ.get("DSG_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"the public data is not at {folder}; set DSG_DATA")
    return folder
