import numpy as np

from dsg.rounding import rounded


def test_no_two_8_bit_products_overflow_16_bits():
    weight = np.random.default_rng(0).standard_t(3, (128, 500)).astype(np.float32)
    weight[:2, 0] = 1000
    whole, scales = rounded(weight)
    assert np.abs(whole.astype(int).reshape(64, 2, -1).sum(1)).max() * 255 < 2**15
    assert (np.abs(whole * scales - weight) <= 0.501 * scales).all() and np.abs(whole).max() == 127
