"""One script for each statement of *Size-Noise Tradeoffs in Generative Networks*."""
