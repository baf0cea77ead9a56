"""The bundled example table."""

from pathlib import Path

from purerf.files.tables.training_table import read_csv
from purerf.spec.data import Dataset

EXAMPLE_PATH = Path(__file__).with_name("breast_cancer.csv")
EXAMPLE_TARGET = "diagnosis"
EXAMPLE_CREDIT = (
    "Breast Cancer Wisconsin (Diagnostic), by William H. Wolberg, W. Nick Street and"
    " Olvi L. Mangasarian (1995), UCI Machine Learning Repository, CC BY 4.0."
)


def breast_cancer() -> Dataset:
    """The Wisconsin diagnostic table: 30 measurements of cell nuclei, and a diagnosis.

    By William H. Wolberg, W. Nick Street and Olvi L. Mangasarian, under CC BY 4.0.

    >>> import purerf as rf
    >>> rf.breast_cancer()
    <Dataset: classification, 569 x 30>
    """
    return read_csv(EXAMPLE_PATH, EXAMPLE_TARGET)
