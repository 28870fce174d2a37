import gzip

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from kktlab import KKTLabError
from kktlab.svm import read_dataset
from kktlab.svm.data.dataset import Dataset
from kktlab.svm.data.preprocessing import Preprocessing

CLEAN = "size,price,colour,class\n1.5,1200,red,yes\n-2,?,blue,no\n0.25,30,?,yes\n4,7,red,no\n"
NUMBERS = [[1.5, 1200], [-2, np.nan], [0.25, 30], [4, 7]]


@pytest.fixture
def read(tmp_path):
    def read(text, label="last", **options):
        (tmp_path / "d").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_dataset(tmp_path / "d", label, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        gzip.compress(CLEAN.encode()),
        CLEAN.partition("\n")[2],
        CLEAN.replace(",", " "),
        CLEAN.replace(",", ", ").replace("?", "NA"),
        CLEAN.replace("\n", ",\n").replace("?", ""),
        CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        CLEAN.replace("1200", '"$1,200"').replace("0.25", "25%").replace("-", "−"),
        CLEAN.replace("red,no", "Red. ,no").replace("?,yes", "?,YES"),
        CLEAN.replace("size,price,colour,class", "0,1,2,3"),
        "Shop data\n\n" + CLEAN + "9,9,red,?\n",
        "".join(f"{i or ''},{line}\n" for i, line in enumerate(CLEAN.splitlines())),
    ],
)
def test_data_reads_the_same_however_it_was_typed(read, text):
    data = read(text)
    assert np.array_equal(data.numbers, NUMBERS, equal_nan=True)
    assert data.categories[:, 0].tolist() == ["red", "blue", "?", "red"]
    assert data.labels.tolist() == ["yes", "no", "yes", "no"]


@pytest.mark.parametrize("label", ["class", "CLASS", "4", 4, -1, "last"])
def test_a_column_has_many_names(read, label):
    assert read(CLEAN, label).labels[0] == "yes"


def test_columns_can_be_dropped_grouped_by_or_taken_as_categories(read):
    data = read(CLEAN, drop=["size"], group="colour", category=[2])
    assert data.numbers.shape == (4, 0)
    assert data.categories[:, 0].tolist() == ["1200", "?", "30", "7"]
    assert data.groups.tolist() == ["red", "blue", "?", "red"]


def test_the_notes_say_what_was_read(read):
    notes = " ".join(map(str, read(CLEAN + "1,1,red,\n").notes))
    for fact in (
        "comma-separated, with a header",
        "no (2), yes (2)",
        "Missing values: 2",
        "line 6",
    ):
        assert fact in notes


MANY = "".join(f"{i % 7},{i / 8},{'ab'[i % 2]}\n" for i in range(30))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN.replace("30", "3O"), {}, "line 4, column price: '3O'"),
        (CLEAN.replace("30", "1e999"), {}, "line 4"),
        (CLEAN.replace("30", "3,0"), {}, "line 4 has 5 cells"),
        (CLEAN.replace("30,", ""), {}, "line 4 has 3 cells"),
        ('a,c\n"1,200",x\n"3,400",y\n', {}, "decimals or thousands"),
        (CLEAN, {"label": "clas"}, "Did you mean class"),
        (CLEAN, {"label": None}, "--label"),
        (CLEAN, {"label": 0}, "from 1 to 4"),
        (CLEAN, {"drop": [4]}, "is the label"),
        (CLEAN.replace("size", "class"), {"label": "class"}, "Say 1 or 4"),
        (CLEAN.replace("no", "yes"), {}, "1 different label"),
        (MANY, {"label": 2}, "30 different labels"),
        ("400,410,kind\n" + MANY, {}, "--header"),
        ("".join(f"id{i},{line}" for i, line in enumerate(MANY.splitlines(True))), {}, "--drop 1"),
        ("1 1:2 2:3\n0 1:4 1:5\n1 1:1\n", {"label": None}, "line 2"),
        ("1 1:2\n0 1:nan\n1 1:1\n", {"label": None}, "line 2"),
        ("1 1:2\n0 99999999999:1\n", {"label": None}, "indices above"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(read, text, options, message):
    with pytest.raises(KKTLabError, match=message):
        read(text, **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("first", [0, 1])
def test_libsvm_files_count_from_0_or_1(read, encoding, first):
    text = f"# note\n+1 {first + 2}:2 {first}:.5\r\n-1\n1.0 qid:3 {first + 1}:-1e1 # c\n"
    data = read(text.encode(encoding), None)
    assert data.numbers.toarray().tolist() == [[0.5, 0, 2], [0, 0, 0], [0, -10, 0]]
    assert data.labels.tolist() == ["+1", "-1", "+1"]


def test_preprocessing_knows_only_the_training_rows(read):
    data = read(CLEAN)
    learnt = Preprocessing.learn(data.rows([0, 3]))
    # Sizes 1.5 and 4 have mean 2.75 and deviation 1.25. A gap takes the mean; blue is unknown.
    assert np.allclose(learnt.apply(data.rows([1, 3])), [[-3.8, 0, 0], [1, -1, 1]])


@pytest.mark.parametrize("pca", [2, 0.9])
def test_scaling_and_pca_match_scikit_learns(pca):
    random = np.random.default_rng(0)
    X = random.normal(size=(40, 6)) @ random.normal(size=(6, 6)) + 5
    X[:, 2] = 0.1
    data = Dataset.of_arrays(X, np.zeros(40))
    wanted = PCA(pca).fit_transform(StandardScaler().fit_transform(X))
    assert np.allclose(abs(Preprocessing.learn(data, pca=pca).apply(data)), abs(wanted))


def test_genotypes_stay_apart_and_merged_spellings_are_named(read):
    data = read("gene,class\nAA,Yes\nAa,yes\naa,no\naa,no\n")
    assert data.categories[:, 0].tolist() == ["AA", "Aa", "aa", "aa"]
    assert "read as one: Yes = yes" in " ".join(map(str, data.notes))


def test_a_header_that_is_also_a_category_does_not_become_a_class(read):
    with pytest.raises(KKTLabError, match="--header"):
        read("smoker,class\n" + "smoker,ill\nnever,well\n" * 15)
