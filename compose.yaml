# Redis, a worker and an indexer that watches PHOTOS. docs/machines.md says how to add workers on other machines.
#   FEWTAGS_QUEUE_PASSWORD=... PHOTOS=~/Pictures docker compose up --build
name: fewtags

x-fewtags: &fewtags
  build: .
  init: true
  restart: unless-stopped
  environment:
    FEWTAGS_QUEUE_PASSWORD: ${FEWTAGS_QUEUE_PASSWORD:?choose a password for Redis}
  depends_on:
    redis:
      condition: service_healthy

services:
  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # It keeps nothing on disk, since the indexer sends again whatever Redis loses.
    command: [redis-server, --save, "", --requirepass, "${FEWTAGS_QUEUE_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${FEWTAGS_QUEUE_PASSWORD}
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 2s
    ports:
      - ${REDIS_BIND:-127.0.0.1}:6379:6379

  worker:
    <<: *fewtags
    command: [worker, --queue, "redis://redis", --quality, "${QUALITY:-balanced}"]
    volumes:
      - cache:/cache

  indexer:
    <<: *fewtags
    command: [index, /photos, --watch, --queue, "redis://redis", --quality, "${QUALITY:-balanced}"]
    volumes:
      - cache:/cache
      - catalogue:/catalogue
      - ${PHOTOS:?name the folder of photos}:/photos:ro

volumes:
  cache:
  catalogue:
