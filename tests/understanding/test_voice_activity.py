import numpy as np
import pytest

from tests.support.chat import VOICE
from understanding.models.voice_activity import chances_of_voice
from understanding.speech import RATE, WINDOW_SECONDS, decode, speech_in


def heard(name):
    return decode((VOICE / name).read_bytes())


def silence(seconds):
    return np.zeros(seconds * RATE, np.float32)


def test_the_detector_gives_what_onnxruntime_gave():
    gave = [0.024, 0.934, 0.991, 0.992, 0.996, 0.996, 0.994, 0.355, 0.991, 0.554, 0.968, 0.024, 0.014]
    assert chances_of_voice(heard("dentist.ogg"))[::10] == pytest.approx(gave, abs=0.01)


@pytest.mark.parametrize("name", ["silence.ogg", "pocket.ogg"])
def test_silence_and_noise_hold_no_speech(name):
    assert speech_in(heard(name)) == []


def test_a_long_silence_is_left_out():
    said = heard("dentist.ogg")
    windows = speech_in(np.concatenate([silence(10), said, silence(40), said, silence(10)]))
    assert [len(window) for window in windows] == pytest.approx([len(said)] * 2, abs=RATE)


def test_unbroken_speech_is_cut_to_fit_with_nothing_lost_or_repeated():
    said = np.tile(heard("dentist.ogg"), 30)
    windows = speech_in(said)
    assert len(windows) > 2 and max(map(len, windows)) <= WINDOW_SECONDS * RATE
    joined = np.concatenate(windows)
    assert np.array_equal(joined, said[: len(joined)]) and len(said) - len(joined) < RATE
