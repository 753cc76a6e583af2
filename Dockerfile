FROM python:3.11-slim
RUN pip install --no-cache-dir uv && useradd --create-home --home-dir /data kept
WORKDIR /app
COPY . .
RUN uv sync --frozen --no-default-groups --extra ocr --no-editable --no-cache
ENV PATH=/app/.venv/bin:$PATH
USER kept
# The SQLite file and the models go under this home folder.
WORKDIR /data
VOLUME /data
ENTRYPOINT ["kept"]
CMD ["run"]
