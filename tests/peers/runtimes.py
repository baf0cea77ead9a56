"""Deploy a model through the real converters and runtimes, and get a prediction function."""

import m2cgen
import numpy as np
import onnxmltools
import pytest
import treelite
from onnx import TensorProto, helper
from onnxmltools.convert.common.data_types import FloatTensorType


def library_of(model):
    return type(model).__module__.partition(".")[0]


def to_onnx(model, example):
    """skl2onnx lags behind new releases of scikit-learn, and then cannot be imported."""
    return pytest.importorskip("skl2onnx", exc_type=ImportError).to_onnx(model, example)


def exported(model):
    count = model.n_features_in_
    if library_of(model) == "sklearn":
        return to_onnx(model, np.zeros((1, count), "float32"))
    convert = getattr(onnxmltools, f"convert_{library_of(model)}")
    return convert(model, initial_types=[("x", FloatTensorType([None, count]))])


def by_onnx_runtime(graph):
    onnxruntime = pytest.importorskip("onnxruntime")  # It lags behind new releases of Python.
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 3, 1
    session = onnxruntime.InferenceSession(graph.SerializeToString(), options)
    first = graph.graph.input[0]
    kind = "float32" if first.type.tensor_type.elem_type == TensorProto.FLOAT else "float64"
    return lambda rows: session.run(None, {first.name: np.array(rows, dtype=kind)})


def by_onnx_columns(graph):
    """A function of a data frame, for a graph that has one input for each column."""
    onnxruntime = pytest.importorskip("onnxruntime")
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    types = {
        one.name: helper.tensor_dtype_to_np_dtype(one.type.tensor_type.elem_type)
        for one in graph.graph.input
    }
    return lambda frame: session.run(
        None, {name: frame[[name]].to_numpy(dtype) for name, dtype in types.items()}
    )


def by_onnx(model):
    return by_onnx_runtime(exported(model))


def by_treelite(model):
    if library_of(model) == "sklearn":
        converted = treelite.sklearn.import_model(model)
    elif library_of(model) == "xgboost":
        converted = treelite.frontend.from_xgboost(model.get_booster())
    else:
        converted = treelite.frontend.from_lightgbm(model.booster_)
    return lambda rows: treelite.gtil.predict(converted, np.array(rows, dtype=float), nthread=1)


def by_m2cgen(model):
    generated = {}
    exec(m2cgen.export_to_python(model), generated)
    return lambda rows: list(map(generated["score"], rows))
