import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff.report import units


@pytest.mark.parametrize(
    ("write", "value", "text"),
    [
        (units.duration, 4.2e-8, "42.0 ns"),
        (units.duration, 999.7e-6, "1.00 ms"),
        (units.duration, 1234.5, "1,234 s"),
        (units.duration, None, "–"),
        (units.memory, 0, "0 B"),
        (units.memory, 12_345_678, "12.3 MB"),
        (units.number, 0.9996, "0.9996"),
        (units.number, 0.999996, "0.999996"),
        (units.number, 2.2e-16, "2.2e-16"),
        (units.number, 1797.0, "1,797"),
        (units.number, float("inf"), "inf"),
        (units.number, float("nan"), "–"),
        (units.times, 0.00437, "0.0044×"),
        (units.round_duration, 0.0015, "1.5 ms"),
        (units.round_memory, 1e8, "100 MB"),
        (units.round_count, 30_000, "30k"),
    ],
)
def test_digits_and_unit_suit_the_value(write, value, text):
    assert write(value) == text


@given(st.floats(1e-9, 1e5))
def test_a_duration_reads_back_to_three_digits(seconds):
    digits, unit = units.duration(seconds).replace(",", "").split()
    scale = {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}[unit]
    assert float(digits) * scale == pytest.approx(seconds, rel=0.0051)
