import pytest

from cogjax.model.pretrained import Pretrained


@pytest.fixture(scope="session")
def xlmr():
    return Pretrained("FacebookAI/xlm-roberta-base")
