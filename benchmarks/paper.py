"""The peer from the paper: its network under ONNX Runtime, on one thread, with the features ready-made."""

import statistics
import timeit

import numpy as np
import onnx.numpy_helper
import onnx.parser
import onnxruntime

WEIGHTS = {
    "encoder": (12, 5, 9),
    "film": (22, 11),
    "reconstruction": (8, 12, 9),
    "output": (1, 8, 9),
    "hidden": (8, 12),
    "residual": (1, 8),
}
MULTIPLY_ADDS = 1024 * sum(int(np.prod(shape)) for shape in WEIGHTS.values() if len(shape) == 3)
"""In the three convolutions of the full path, computed directly."""

GRAPH = """
<ir_version: 8, opset_import: ["" : 17]>
paper (float[1,5,1024] features, float[1,11] conditions) => (float[1,1] ln_loss, float[1,1,1024] field)
<int64[1] start = {0}, int64[1] one = {1}, int64[1] time = {2}, int64[1] end = {1024}, int64[1] last = {-1},
 int64[1] reach4 = {16}, int64[1] reach8 = {32}, int64[1] reach16 = {64},
 int64[1] back4 = {-16}, int64[1] back8 = {-32}, int64[1] back16 = {-64},
 int64[3] pairs = {2, 11, 1}, int64[6] channel0 = {0, 1, 0, 0, 0, 0},
 float alpha = {0.1}, float unit = {1.0}, float least = {1e-9}>
{
    film_sum = Gemm <transB = 1> (conditions, film, film_bias)
    film_flat = Tanh (film_sum)
    film_pairs = Reshape (film_flat, pairs)
    film_all = Pad (film_pairs, channel0)
    gamma, beta = Split <axis = 0> (film_all)
    extra_gain = Mul (gamma, alpha)
    gain = Add (extra_gain, unit)

    tail4 = Slice (features, back4, end, time)
    head4 = Slice (features, start, reach4, time)
    ring4 = Concat <axis = 2> (tail4, features, head4)
    encoder_sum = Conv <dilations = [4]> (ring4, encoder, encoder_bias)
    encoded = Tanh (encoder_sum)
    scaled = Mul (encoded, gain)
    modulated = Add (scaled, beta)

    tail8 = Slice (modulated, back8, end, time)
    head8 = Slice (modulated, start, reach8, time)
    ring8 = Concat <axis = 2> (tail8, modulated, head8)
    reconstruction_sum = Conv <dilations = [8]> (ring8, reconstruction, reconstruction_bias)
    reconstructed = Tanh (reconstruction_sum)

    tail16 = Slice (reconstructed, back16, end, time)
    head16 = Slice (reconstructed, start, reach16, time)
    ring16 = Concat <axis = 2> (tail16, reconstructed, head16)
    correction = Conv <dilations = [16]> (ring16, output, output_bias)
    flux = Slice (features, start, one, one)
    field = Add (correction, flux)

    flux_from = Slice (flux, start, last, time)
    flux_to = Slice (flux, one, end, time)
    field_from = Slice (field, start, last, time)
    field_to = Slice (field, one, end, time)
    width = Sub (flux_to, flux_from)
    height = Add (field_to, field_from)
    trapezoids = Mul (width, height)
    signed_area = ReduceSum <keepdims = 0> (trapezoids, time)
    area = Max (signed_area, least)
    ln_area = Log (area)
    ln_frequency = Slice (conditions, start, one, one)
    ln_loop_loss = Add (ln_area, ln_frequency)

    summary = Concat <axis = 1> (conditions, ln_loop_loss)
    hidden_sum = Gemm <transB = 1> (summary, hidden, hidden_bias)
    hidden_out = Tanh (hidden_sum)
    offset = Gemm <transB = 1> (hidden_out, residual, residual_bias)
    ln_loss = Add (ln_loop_loss, offset)
}
"""


def latency_s() -> float:
    """The median time of one call. The weights are random, which does not change it."""
    random, model = np.random.default_rng(0), onnx.parser.parse_model(GRAPH)
    for layer, shape in WEIGHTS.items():
        for name, size in [(layer, shape), (f"{layer}_bias", shape[:1])]:
            model.graph.initializer.append(onnx.numpy_helper.from_array(random.normal(0, 0.1, size).astype("f4"), name))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    inputs = {port.name: random.normal(size=port.shape).astype("f4") for port in session.get_inputs()}
    return statistics.median(timeit.repeat(lambda: session.run(None, inputs), number=1, repeat=5000))
