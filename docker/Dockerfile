# docker build --file docker/Dockerfile --tag reprise .
ARG BASE=debian:bookworm-slim

FROM $BASE AS build
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl
COPY . /source
RUN /source/scripts/package /channel
RUN ["bash", "-c", "source /source/scripts/lib/environment.sh && \"$(find_installer)\" create \
  --yes --quiet --prefix /opt/reprise --channel /channel --channel conda-forge reprise"]
RUN rm -r /opt/reprise/include && find /opt/reprise -name '*.a' -delete

FROM $BASE
COPY --from=build /opt/reprise /opt/reprise
RUN useradd --uid 1000 reprise && install --directory --owner reprise --mode 700 /store
ENV PATH=/opt/reprise/bin:$PATH REPRISE_HOME=/store
USER reprise
VOLUME /store
HEALTHCHECK --interval=30s --timeout=10s CMD ["reprise", "server", "status"]
# The server is the first process, so it gets the engine's SIGTERM and its jobs store snapshots.
ENTRYPOINT ["reprise"]
CMD ["server", "run"]
