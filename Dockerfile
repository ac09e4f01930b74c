# For a run inside the cluster: see docs/clusters.md.
FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /opt/podproof && /opt/podproof/bin/pip install --no-cache-dir /source

FROM python:3.13-slim
COPY --from=build /opt/podproof /opt/podproof
ENV PATH=/opt/podproof/bin:$PATH XDG_STATE_HOME=/tmp
USER 65534:65534
WORKDIR /tmp
ENTRYPOINT ["podproof"]
CMD ["run", "--in-cluster", "-n", "8"]
