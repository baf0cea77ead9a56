"""Material damage never passes, and a sound model never fails."""

import pytest

from tests.peers.attack.cases import damaged, sound

pytestmark = pytest.mark.filterwarnings("ignore")


# A case is a function of its seed, and a smaller seed is no simpler, so nothing is shrunk.
@pytest.mark.parametrize("seed", range(200))
def test_material_damage_never_passes(seed):
    case = damaged(seed)
    assert not case.is_false, case.description


@pytest.mark.parametrize("seed", range(100))
def test_a_sound_model_never_fails(seed):
    case = sound(seed)
    assert not case.is_false, case.description
