FROM python:3.12-slim

RUN useradd --create-home marketscope
USER marketscope
WORKDIR /home/marketscope
ENV PATH=/home/marketscope/.venv/bin:$PATH

COPY --chown=marketscope . source
RUN python -m pip install --no-cache-dir --user uv \
    && UV_PROJECT_ENVIRONMENT=/home/marketscope/.venv python -m uv sync \
       --project source --locked --no-dev --no-editable --no-cache \
    && rm -r source
# Kernels are compiled for this processor. On another kind they are compiled again at the start.
RUN marketscope compile

EXPOSE 5006
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:5006/health', timeout=5)"]
CMD ["marketscope", "serve", "--address", "0.0.0.0"]
