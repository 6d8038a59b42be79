"""The live loop: what each viewer has set, and the frames that go to their browser."""
