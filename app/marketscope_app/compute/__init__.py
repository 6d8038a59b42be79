"""Work done for pages: remembered, sliced into steps and shared between viewers."""
