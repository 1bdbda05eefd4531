import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parity.reporting import numbers


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        (numbers.fixed(-0.5), "−0.50"),
        (numbers.fixed(-0.001), "0.00"),
        (numbers.fixed(1234567, 0), "1,234,567"),
        (numbers.fixed(None), "–"),
        (numbers.fixed(math.nan), "–"),
        (numbers.fixed(-math.inf), "−∞"),
        (numbers.percent(0.72205), "72.2%"),
        (numbers.scientific(-1.26e-15), "−1.3e−15"),
        (numbers.scientific(0.0), "0"),
        (numbers.general(123456.7), "123,457"),
        (numbers.general(100.0), "100"),
        (numbers.general(0.00123456), "0.001235"),
        (numbers.general(math.nan), "–"),
        (numbers.exact(14883.3), "14,883.3"),
        (numbers.p_value(0.0004), "< 0.001"),
        (numbers.p_value(0.25), "0.250"),
    ],
)
def test_numbers_are_printed_as_people_write_them(printed, expected):
    assert printed == expected


@given(st.floats(allow_nan=False, min_value=-1e300, max_value=1e300))
def test_a_number_of_any_size_keeps_three_digits(value):
    read = float(numbers.general(value).replace("−", "-").replace(",", ""))
    assert read == pytest.approx(value, rel=6e-3, abs=0)
