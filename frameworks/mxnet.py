"""Computes with MXNet in an installed environment."""

import mxnet


def compute(on_gpu):
    x = mxnet.nd.arange(6, ctx=mxnet.gpu() if on_gpu else mxnet.cpu()).reshape(2, 3)
    assert mxnet.nd.dot(x, x.T).asnumpy().tolist() == [[5, 14], [14, 50]]
