# docs/deployment.md says how to run it. Debian 13 is new enough for llama.cpp's builds, on Arm too.
ARG BASE=debian:trixie-slim

FROM $BASE AS system
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates libgomp1 python3 tzdata \
    && rm -rf /var/lib/apt/lists/*

FROM system AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv
COPY . /source
RUN python3 -m venv /opt/scanward \
    && /opt/scanward/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM system
COPY --from=build /opt/scanward /opt/scanward
COPY container/config.toml /config/config.toml
RUN install -d -o 1000 -g 1000 /inbox /archive /state
ENV PATH=/opt/scanward/bin:$PATH SCANWARD_CONFIG=/config/config.toml HOME=/state LANG=C.UTF-8
USER 1000:1000
VOLUME /inbox /archive /state
EXPOSE 8642
HEALTHCHECK --start-period=5m \
    CMD ["python3", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8642/healthz')"]
ENTRYPOINT ["scanward"]
CMD ["run"]
