# From the repository's root: docker build -f docs/deploy/Dockerfile -t evalcore .

FROM docker.io/library/debian:bookworm-slim AS python
RUN apt-get update -qq \
    && apt-get install -y -qq --no-install-recommends ca-certificates python3-venv \
    && rm -rf /var/lib/apt/lists/*

FROM python AS build
WORKDIR /source
# By name, so that no database or secret in the checkout reaches the image.
COPY pyproject.toml requirements.txt constraints.txt README.md app.py ./
COPY .streamlit/config.toml .streamlit/
COPY db db
COPY pages pages
COPY evalcore evalcore
RUN python3 -m venv /opt/evalcore && /opt/evalcore/bin/pip install --quiet --no-cache-dir --constraint constraints.txt .

FROM python
COPY --from=build /opt/evalcore /opt/evalcore
RUN useradd --create-home --uid 1000 evalcore && install -d -o evalcore -m 700 /data
USER evalcore
WORKDIR /data
VOLUME /data
ENV PATH=/opt/evalcore/bin:$PATH EVALCORE_DB=/data/evalcore.duckdb
EXPOSE 8501
HEALTHCHECK --start-period=1m \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8501/api/health')"]
CMD ["evalcore", "serve", "--host", "0.0.0.0"]
