FROM python:3.11-slim AS build
RUN python -m venv /opt/sensorsift
WORKDIR /build
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN /opt/sensorsift/bin/pip install --no-cache-dir --constraint constraints.txt '.[all]'

FROM python:3.11-slim
RUN useradd --system --uid 10001 --create-home --home-dir /data sensorsift && install -d -o sensorsift /drop
COPY --from=build /opt/sensorsift /opt/sensorsift
# The compiled kernels and the default store go to the volume, the only place that the user can write to.
ENV PATH=/opt/sensorsift/bin:$PATH NUMBA_CACHE_DIR=/data/compiled XDG_DATA_HOME=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8050
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8050/healthz', timeout=10)"]
ENTRYPOINT ["sensorsift"]
CMD ["serve", "--host", "0.0.0.0"]
