# docs/deployment.md says how to write the .env file that this needs.
name: babelsite

x-site: &site
  build: .
  init: true
  environment:
    DATABASE_URL: postgres://babelsite:${POSTGRES_PASSWORD:?see docs/deployment.md}@postgres/babelsite
    REDIS_URL: redis://redis:6379/0
    SECRET_KEY: ${SECRET_KEY:?see docs/deployment.md}
    BABELSITE_URL: ${BABELSITE_URL:-http://localhost:8000}
    ANTHROPIC_API_KEY:
    BABELSITE_MODEL:
    BABELSITE_DAILY_USD:
    BABELSITE_EPISODE_USD:

x-running: &running
  <<: *site
  restart: unless-stopped
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  web:
    <<: *running
    command: [serve, --host, 0.0.0.0, --no-runner]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://localhost:8000/healthz')"]
      start_period: 60s

  worker:
    <<: *running
    command: [worker]

  migrate:
    <<: *site
    command: [migrate]
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: babelsite
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/deployment.md}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      # By TCP, since the image's first start answers on its Unix socket before it is ready.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, babelsite]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  postgres:
