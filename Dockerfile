FROM python:3.11-slim-bookworm

# requirements-dev.txt pins the cluster packages too. As constraints, it installs nothing itself.
COPY . /source
RUN pip install --no-cache-dir -c /source/requirements-dev.txt "/source[cluster]" \
    && rm -r /source \
    && useradd --uid 1000 babelsite \
    && install -d -m 700 -o babelsite /data

USER babelsite
ENV BABELSITE_HOME=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["babelsite"]
CMD ["serve", "--host", "0.0.0.0"]
