format: 1
extends: pytorch-extension
require: pytorch-2.6
sources:
  main: {path: .}
checks:
  doubles:
    script: |
      import torch, doubling
      assert doubling.doubled(torch.arange(3.0)).tolist() == [0, 2, 4]
      try:
          doubling.doubled(torch.ones(2, 2))
      except RuntimeError as error:
          assert "not 2 dimensions" in str(error), error
      else:
          raise SystemExit("no error for a matrix")
