"""The first voice's tune as plain tones in a WAV file."""

import io
import wave

import numpy as np

from gagast.errors import GagastError
from gagast.scores.exporters.performance import Performance

_RATE, _MOST_SECONDS = 16000, 3600


def write_wav(performance: Performance) -> bytes:
    tones = performance.voices[0].tones
    if (length := performance.seconds(tones[-1].end)) > _MOST_SECONDS:
        raise GagastError("The song lasts more than an hour, which is the limit for audio.")
    samples = np.zeros(round(_RATE * (length + 0.3)), np.float32)
    for tone in tones:
        start, end = (round(_RATE * performance.seconds(tick)) for tick in (tone.start, tone.end))
        time = np.arange(end - start) / _RATE
        phase = 2 * np.pi * 440 * 2 ** ((min(tone.pitch, 127) - 69) / 12) * time
        envelope = np.minimum(1, np.minimum(time / 0.02, time[::-1] / 0.05)) * np.exp(-0.6 * time)
        samples[start:end] = envelope * (np.sin(phase) + 0.4 * np.sin(2 * phase) + 0.15 * np.sin(3 * phase))
    written = io.BytesIO()
    with wave.open(written, "wb") as file:
        file.setparams((1, 2, _RATE, 0, "NONE", ""))
        file.writeframes((12000 * samples).astype("<i2").tobytes())
    return written.getvalue()


WRITERS = {".wav": write_wav}
