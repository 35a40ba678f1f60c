# docker build -t pipeocr .
# docker run --rm -p 127.0.0.1:8828:8828 -e PIPEOCR_TOKEN pipeocr
FROM python:3.13-slim AS build
ENV PIPEOCR_MODELS=/opt/pipeocr/models
COPY . /source
RUN python -m venv /opt/pipeocr \
    && /opt/pipeocr/bin/pip install --no-cache-dir --require-hashes -r /source/requirements.txt \
    && /opt/pipeocr/bin/pip install --no-cache-dir "/source[server,pdf,heic]"
# Names with spaces between. Name each again with --bundle when the server starts.
ARG BUNDLES=ppocrv6-small
ARG PIPEOCR_MODEL_SOURCE
RUN /opt/pipeocr/bin/pipeocr models fetch $BUNDLES && chmod -R a+rX /opt/pipeocr

FROM python:3.13-slim
# PDFium draws with the system's fonts where a PDF does not embed its own.
RUN apt-get update && apt-get install -y --no-install-recommends fonts-noto-cjk fonts-dejavu-core \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/pipeocr /opt/pipeocr
ENV PATH=/opt/pipeocr/bin:$PATH PIPEOCR_MODELS=/opt/pipeocr/models
USER 10001:10001
EXPOSE 8828
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8828); c.request('GET', '/health'); exit(c.getresponse().status != 200)"]
# It refuses to start without PIPEOCR_TOKEN, unless --allow-unauthenticated follows the image's name.
ENTRYPOINT ["pipeocr", "serve", "--host", "0.0.0.0", "--offline"]
