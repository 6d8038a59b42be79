"""The Panel component that carries the dashboard, and the Bokeh plot that it draws with."""
