# From the repository's root: docker build -f deploy/Dockerfile -t earwitness .
FROM rust:1.95-bookworm AS build
# CMake builds libopus.
RUN apt-get update && apt-get install -y --no-install-recommends cmake && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/src/target \
    cargo build --locked --release -p earwitness && cp target/release/earwitness /usr/local/bin/

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin earwitness \
    && install -d -o earwitness -g earwitness -m 0700 /var/lib/earwitness
COPY --from=build /usr/local/bin/earwitness /usr/local/bin/
ENV EARWITNESS_DATA_DIR=/var/lib/earwitness/data EARWITNESS_MODELS_DIR=/var/lib/earwitness/models
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
VOLUME /var/lib/earwitness
EXPOSE 4242
# The first start downloads the models.
HEALTHCHECK --start-period=10m CMD ["curl", "--fail", "--silent", "http://127.0.0.1:4242/readyz"]
ENTRYPOINT ["earwitness"]
CMD ["serve", "--listen", "0.0.0.0:4242"]
