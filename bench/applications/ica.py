"""MNE: ICA, 64 x 60000"""

import mne
import numpy as np

random = np.random.default_rng(1)
signals = random.standard_normal((64, 64)) @ random.laplace(size=(64, 60000))
raw = mne.io.RawArray(signals, mne.create_info(64, 250, "eeg"))
mne.preprocessing.ICA(64, random_state=1).fit(raw)
