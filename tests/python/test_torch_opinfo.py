"""shoal.torch against torch.linalg, on the samples that PyTorch tests itself with. `-s` shows who served them."""

import importlib

import pytest
from support import only

torch = pytest.importorskip("torch")
linalg = pytest.importorskip("shoal.torch")

pytestmark = [pytest.mark.wide, pytest.mark.usefixtures("on_host"), only("torch_host", "torch_gpu")]

NAMES = sorted({*linalg.__all__} - {"LinAlgError", "fallbacks"})


def samples_of(name, device, dtype):
    pytest.importorskip("expecttest")
    database = importlib.import_module("torch.testing._internal.common_methods_invocations").op_db
    entries = [entry for entry in database if entry.name == (name if name == "matmul" else f"linalg.{name}")]
    samples = []
    for entry in entries:
        for sample in entry.sample_inputs(device, dtype):
            # These hold two factors of the matrix.
            if entry.variant_test_name == "singular":
                sample.input, sample.args = sample.input @ sample.args[0].mT, ()
            samples.append(sample)
    return samples


def is_orthonormal(columns):
    identity = torch.eye(columns.shape[-1], dtype=columns.dtype, device=columns.device)
    return torch.allclose(columns.mH @ columns, identity, atol=1e-4)


def without_freedom(name, result):
    """What does not depend on the choice of signs and pivots."""
    if name == "svd":
        u, s, vh = result
        k = s.shape[-1]
        return s, (u[..., :k] * s[..., None, :]) @ vh[..., :k, :], is_orthonormal(u), is_orthonormal(vh.mH)
    if name == "eigh":
        w, v = result
        return w, (v * w[..., None, :]) @ v.mH, is_orthonormal(v)
    if name == "qr" and result.Q.ndim > 1:
        return result.Q @ result.R, result.R.abs(), is_orthonormal(result.Q)
    if name.startswith("lu_factor"):
        p, lower, upper = torch.lu_unpack(*result[:2])
        return p @ lower @ upper, *result[2:]
    return result


def outline(result):
    return type(result), [
        (one.shape, one.dtype) for one in (result if isinstance(result, tuple) else [result])
    ]


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize("name", NAMES)
def test_every_sample_agrees(side, name, dtype):
    dtype = getattr(torch, dtype)
    samples = samples_of(name, "cuda" if side.on_gpu else "cpu", dtype)
    tolerance = 1e-9 if dtype.to_real() == torch.float64 else 1e-3
    differences = []
    with linalg.fallbacks() as calls:
        for sample in samples:
            ours, theirs = (
                getattr(module, name)(sample.input, *sample.args, **sample.kwargs)
                for module in (linalg, torch.linalg)
            )
            try:
                assert outline(ours) == outline(theirs)
                ours, theirs = without_freedom(name, ours), without_freedom(name, theirs)
                torch.testing.assert_close(ours, theirs, rtol=tolerance, atol=tolerance, equal_nan=True)
            except AssertionError as error:
                differences.append(f"{sample.summary()}: {error}")
    reasons = {reason: [call.reason for call in calls].count(reason) for _, reason in calls}
    agreed, served = len(samples) - len(differences), len(samples) - len(calls)
    print(f"\n{name} {dtype}: {len(samples)} samples, {agreed} agree, {served} served by Shoal; {reasons}")
    assert samples and not differences
