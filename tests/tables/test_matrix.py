import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from parity.errors import InputError
from parity.tables.options import ReadOptions
from parity.tables.read import load_table, read_table

NAMES = ["age", "pay", "debt"]
EXPECTED = pd.DataFrame([[1, 0.5, -0.125], [0.5, 1, 0.25], [-0.125, 0.25, 1]], NAMES, NAMES)
FULL = ",age,pay,debt\nage,1,0.5,-0.125\npay,0.5,1,0.25\ndebt,-0.125,0.25,1\n"
SPSS = """Correlations,,,,
,,age,pay,debt
age,Pearson Correlation,1,.500**,-.125
,Sig. (2-tailed),,.000,.210
,N,"1,020",98,100
pay,Pearson Correlation,.500**,1,.250*
,Sig. (2-tailed),.000,,.012
,N,98,99,99
debt,Pearson Correlation,-.125,.250*,1
,Sig. (2-tailed),.210,.012,
,N,100,99,101
**. Correlation is significant at the 0.01 level (2-tailed).,,,,
"""
SPSS_FACTOR = """Correlation Matrix,,,,
,,age,pay,debt
Correlation,age,1.000,.500,-.125
,pay,.500,1.000,.250
,debt,-.125,.250,1.000
Sig. (1-tailed),age,,.000,.105
,pay,.000,,.006
,debt,.105,.006,
a. Determinant = .641,,,,
"""
SAS = """_TYPE_,_NAME_,age,pay,debt
MEAN,,40,3000,12
STD,,9,700,3
N,,98,98,98
CORR,age,1,0.5,-0.125
CORR,pay,0.5,1,0.25
CORR,debt,-0.125,0.25,1
"""
FORMS = {
    "full": FULL,
    "named corner": "variable" + FULL,
    "decimal commas": FULL.replace(",", ";").replace(".", ","),
    "no row names": "age,pay,debt\n1,0.5,-0.125\n0.5,1,0.25\n-0.125,0.25,1\n",
    "row numbers": ",age,pay,debt\n1,1,0.5,-0.125\n2,0.5,1,0.25\n3,-0.125,0.25,1\n",
    "no column names": FULL.partition("\n")[2],
    "other order": ",pay,debt,age\nage,0.5,-0.125,1\npay,1,0.25,0.5\ndebt,0.25,1,-0.125\n",
    "lower": ",age,pay,debt\nage,1,,\npay,0.5,1,\ndebt,-0.125,0.25,1\n",
    "lower and ragged": "age 1\npay .5 1\ndebt -.125 .25 1\n",
    "lower with zeros": ",age,pay,debt\nage,1,0,0\npay,0.5,1,0\ndebt,-0.125,0.25,1\n",
    "upper": ",age,pay,debt\nage,1,0.5,-0.125\npay,NA,1,0.25\ndebt,NA,NA,1\n",
    "no diagonal": ",age,pay\nage,,\npay,0.5,\ndebt,-0.125,0.25\n",
    "upper, no diagonal": ",age,pay,debt\nage,,0.5,-0.125\npay,,,0.25\ndebt,,,\n",
    "paper": "Table 2\nVariable,M,SD,1,2,3\n1. age,40,9,—,,\n2. pay,3000,700,.50**,—,\n"
    "3. debt,12,3,−.125,.25*,—\nNote. *p < .05\n",
    "lower, cut down": ",age,pay\npay,0.5,\ndebt,-0.125,0.25\n",
    "upper, cut down": ",pay,debt\nage,0.5,-0.125\npay,,0.25\n",
    "typed paper": "Variable,1,2,3\n1. age,—\n2. pay,.5,—\n3. debt,-.125,.25,—\nNote. N = 32\n",
    "numbers apart": ",Variable,1,2,3\n1,age,1,,\n2,pay,.5,1,\n3,debt,-.125,.25,1\n",
    "means below": FULL + "Mean,40,3000,12\nSD,9,700,3\n",
    "spss": SPSS,
    "spss factor": SPSS_FACTOR,
    "sas": SAS,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_whole_matrix(saved, form):
    assert_frame_equal(read_table(saved(FORMS[form]), matrix=True), EXPECTED, check_exact=True)


def test_a_workbook_and_a_bare_triangle(saved, tmp_path):
    EXPECTED.to_excel(tmp_path / "r.xlsx", startrow=1, startcol=3)
    assert_frame_equal(read_table(tmp_path / "r.xlsx", matrix=True), EXPECTED)
    bare = read_table(saved("1\n.5 1\n-.125 .25 1\n"), matrix=True)
    assert (list(bare), bare.values.tolist()) == (["V1", "V2", "V3"], EXPECTED.values.tolist())


@pytest.mark.parametrize(
    ("text", "given", "n_obs"), [(SPSS, 0, 98), (SAS, 0, 98), (SPSS, 50, 50), (FULL, 0, None)]
)
def test_the_number_of_observations(saved, text, given, n_obs):
    assert load_table(saved(text), ReadOptions(matrix=True, n_obs=given)).n_obs == n_obs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FULL.replace("0.5", "0.6", 1), "'age' with 'pay' is both 0.6 and 0.5"),
        (FULL.replace("0.5", "5"), "'age' with 'pay' is 5, outside"),
        (FULL.replace("0.5", ""), "'age' with 'pay' is missing"),
        (FULL.replace("0.25", "ns"), "line 3, 'ns' is not a correlation"),
        (FULL.replace("age,1", "age,81"), "is 81, not 1. Turn covariances"),
        (FULL + "more,0,0,0\nyet,0,0,0\n", "5 rows and 3 columns"),
        ("a,b\nc,d\n", "no correlations"),
    ],
)
def test_what_is_not_a_correlation_matrix_is_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(text), matrix=True)


@pytest.mark.parametrize("form", ["full", "lower", "no row names"])
def test_a_matrix_is_never_analysed_as_rows_of_data(saved, form):
    with pytest.raises(InputError, match="--matrix --n-obs"):
        load_table(saved(FORMS[form]))
