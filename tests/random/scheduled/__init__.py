"""Plain kernels of the shapes that the scheduling passes rewrite, with their launches."""
