# From the repository's root: docker build -f docs/deploy/Dockerfile -t evalcore .

FROM python:3.11-slim AS build
WORKDIR /source
# By name, so that no database or secret in the checkout reaches the image.
COPY pyproject.toml requirements.txt README.md app.py ./
COPY .streamlit/config.toml .streamlit/
COPY db db
COPY pages pages
COPY evalcore evalcore
RUN python -m venv /opt/evalcore && /opt/evalcore/bin/pip install --no-cache-dir .

FROM python:3.11-slim
COPY --from=build /opt/evalcore /opt/evalcore
RUN useradd --create-home evalcore && install -d -o evalcore -m 700 /data
USER evalcore
WORKDIR /data
VOLUME /data
ENV PATH=/opt/evalcore/bin:$PATH EVALCORE_DB=/data/evalcore.duckdb
EXPOSE 8501
HEALTHCHECK CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8501/api/health')"]
CMD ["evalcore", "serve", "--host", "0.0.0.0"]
