from purerf.check.vector_file import PATH
from tests.vectors import generated

if __name__ == "__main__":
    PATH.write_text(generated(), encoding="utf-8")
