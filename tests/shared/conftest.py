"""Tests on sample tables and articles that are kept beside the checkout, in ../shared."""

import pytest
from shared_folder import SHARED


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "samples").is_dir():
        pytest.fail(f"these tests need the sample tables in {SHARED}/samples")
    return SHARED
