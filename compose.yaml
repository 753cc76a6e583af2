services:
  kept:
    build: .
    restart: unless-stopped
    stop_grace_period: 15s
    env_file: .env
    environment:
      # Letters and digits only: it goes into a URL.
      KEPT_DATABASE_URL: postgres://kept:${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}@database/kept
      KEPT_HTTP_HOST: 0.0.0.0
      KEPT_HTTP_PORT: 8080
      KEPT_PUBLIC_URL: ${KEPT_PUBLIC_URL:-http://127.0.0.1:8080}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - models:/data
    healthcheck:
      # Directly, since .env may name a proxy.
      test: [CMD, env, "no_proxy=*", python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8080/healthz')"]
      start_period: 30s
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: kept
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, kept]
      interval: 5s

volumes:
  models:
  database:
