import numpy as np

from ludens.runtime.random_kernel import random_bits, random_uniform
from ludens.runtime.streams import stream, stream_key


def test_splitmix64_reference_vector():
    expected = [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ]
    assert [random_bits(np.uint64(1234567), counter) for counter in range(5)] == expected
    assert random_uniform(np.uint64(1234567), 2) == (expected[2] >> 11) / 2**53
    assert random_bits.plain(np.uint64(1234567), np.arange(5)).tolist() == expected
    for counter in (-2, -1, 3):
        key = np.uint64(2**64 - 5)
        assert random_uniform.plain(key, counter) == random_uniform(key, counter)


def test_a_stream_depends_on_its_whole_task():
    tasks = [(1, "a", "b"), (1, "b", "a"), (1, "ab", ""), (2, "a", "b"), (1, "a", "b", 0)]
    assert len({stream_key(*task) for task in tasks}) == len(tasks)
    assert stream(1, "a", np.int64(3)).random() == stream(1, "a", 3).random()
