"""cuBLAS, MXNet's own kernels, a convolution (through cuDNN where that is built in), and a kernel from NVRTC."""

import mxnet as mx
import numpy

random = numpy.random.RandomState(0)
matrix, images, filters = random.rand(64, 64), random.rand(2, 3, 16, 16), random.rand(4, 3, 3, 3)


class Pointwise(mx.gluon.HybridBlock):
    """Once hybridized, its operators are fused into one kernel that is compiled at run time."""

    def hybrid_forward(self, F, x):
        return F.exp(F.relu(x) * 0.5) + x


def results(context):
    fused = Pointwise()
    fused.hybridize()
    a, x, w = (mx.nd.array(values, ctx=context) for values in (matrix, images, filters))
    convolved = mx.nd.Convolution(x, w, kernel=(3, 3), num_filter=4, no_bias=True)
    return [each.asnumpy() for each in (mx.nd.dot(a, a), a + a, convolved, fused(a))]


for on_gpu, on_cpu in zip(results(mx.gpu()), results(mx.cpu())):
    numpy.testing.assert_allclose(on_gpu, on_cpu, rtol=1e-2)  # Ampere multiplies in TF32
