"""CuPy's linear algebra and sparse matrices against NumPy's and SciPy's, on seeded inputs."""

import cupy
import cupy.cuda.nccl
import cupyx.scipy.sparse
import cupyx.scipy.sparse.linalg
import numpy
import scipy.sparse

random = numpy.random.default_rng(1)


def sample(dtype, *shape):
    parts = random.standard_normal((2, *shape))
    return (parts[0] + 1j * parts[1] if numpy.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def agree(ours, theirs):
    tolerance = 1e-3 if ours.dtype.char in "fF" else 1e-9
    numpy.testing.assert_allclose(ours.get(), theirs, rtol=tolerance, atol=tolerance)


def dense(dtype, *batch):
    n = random.integers(2, 40)
    a, b = sample(dtype, *batch, n, n + 3), sample(dtype, *batch, n, 2)
    h = a @ adjoint(a) + numpy.eye(n, dtype=dtype)
    d, dh = cupy.asarray(a), cupy.asarray(h)
    agree(cupy.linalg.solve(dh, cupy.asarray(b)), numpy.linalg.solve(h, b))
    agree(cupy.linalg.inv(dh), numpy.linalg.inv(h))
    agree(cupy.linalg.cholesky(dh), numpy.linalg.cholesky(h))
    agree(cupy.linalg.slogdet(dh)[1], numpy.linalg.slogdet(h)[1])
    w, v = cupy.linalg.eigh(dh)
    agree(w, numpy.linalg.eigvalsh(h))
    agree(v * w[..., None, :] @ adjoint(v), h)
    u, s, vh = cupy.linalg.svd(d, full_matrices=False)
    agree(s, numpy.linalg.svd(a, compute_uv=False))
    agree(u * s[..., None, :] @ vh, a)
    agree(cupy.linalg.pinv(d), numpy.linalg.pinv(a))
    q, r = cupy.linalg.qr(adjoint(d))
    agree(abs(r), abs(numpy.linalg.qr(adjoint(a))[1]))
    agree(q @ r, adjoint(a))


def sparse(dtype, kind):
    def pair(rows, columns):
        values = sample(dtype, rows, columns) * (random.random((rows, columns)) < 0.2)
        theirs = getattr(scipy.sparse, kind)(values)
        return getattr(cupyx.scipy.sparse, kind)(theirs), theirs

    m, k, n = random.integers(2, 60, 3)
    (da, a), (db, b), (dc, c) = pair(m, k), pair(k, n), pair(m, k)
    x, y = sample(dtype, k), sample(dtype, m, n)
    agree(da @ cupy.asarray(x), a @ x)
    agree(da.T @ cupy.asarray(y), a.T @ y)
    agree((da @ db).toarray(), (a @ b).toarray())
    agree((da - dc).toarray(), (a - c).toarray())
    agree(cupyx.scipy.sparse.csr_matrix(cupy.asarray(a.toarray())).tocsc().toarray(), a.toarray())
    lower = scipy.sparse.tril(a @ adjoint(a.toarray()) / k + numpy.eye(m), format="csr").astype(
        dtype
    )
    solved = cupyx.scipy.sparse.linalg.spsolve_triangular(
        cupyx.scipy.sparse.csr_matrix(lower), cupy.asarray(y)
    )
    agree(solved.astype(dtype), numpy.linalg.solve(lower.toarray(), y))


values = numpy.array([[2, numpy.nan, 1, 2], [0, 3, 3, -1]])
agree(cupy.sort(cupy.asarray(values), axis=0), numpy.sort(values, axis=0))
agree(cupy.asarray(values).argsort(descending=True), [[0, 3, 2, 1], [1, 2, 0, 3]])
agree(cupy.lexsort(cupy.asarray(values)), numpy.lexsort(values))
for dtype in "fD":
    dense(dtype)
    dense(dtype, 3)
    for kind in ("csr_matrix", "csc_matrix", "coo_matrix"):
        sparse(dtype, kind)
nccl = cupy.cuda.nccl
[ring], sent, received = nccl.NcclCommunicator.initAll(1), cupy.arange(3.0), cupy.zeros(3)
ring.allReduce(sent.data.ptr, received.data.ptr, 3, nccl.NCCL_FLOAT64, nccl.NCCL_SUM, 0)
agree(received, [0, 1, 2])
print("all agree")
