"""The models, behind interfaces small enough for a test to fake. The only user of ONNX Runtime."""
