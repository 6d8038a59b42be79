"""Results as cards. A plot is its data, as named series, and a HoloViews chart of them."""
