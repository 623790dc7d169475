import pytest


@pytest.fixture(scope="session")
def torch():
    """A fixture, so that merely collecting the tests does not import it."""
    return pytest.importorskip("torch", reason="PyTorch, the oracle, is not installed")


@pytest.fixture(scope="session")
def transformers(torch):
    return pytest.importorskip("transformers")
