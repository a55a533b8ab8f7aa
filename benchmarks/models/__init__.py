"""Full-size ONNX models: how PyTorch exports them, and whether Ingot gets them right."""
