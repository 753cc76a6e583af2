"""What Feishu is asked about a group. Its events give no names, and each call counts against the quota."""

import logging
import time
from urllib.parse import quote, urlencode

from bot.channels.feishu_api import FeishuApi, Json, NotPermitted
from domain.messages import ChannelError, GoneForGood, Refused

log = logging.getLogger(__name__)
NAMES_LAST_SECONDS, ASK_AGAIN_AFTER_SECONDS = 3600, 60
MOST_PAGES = 10  # of 100 members


class Groups:
    def __init__(self, api: FeishuApi, app_id: str) -> None:
        self._api, self._app_id, self._own_id = api, app_id, ""
        self._names: dict[str, tuple[float, dict[str, str]]] = {}

    async def own_id(self) -> str:
        """Raises if it cannot be had: without it, there is no telling what is addressed to Kept."""
        self._own_id = self._own_id or str((await self._api.call("GET", "/bot/v3/info"))["bot"]["open_id"])
        return self._own_id

    async def names(self, chat: str, needed: str) -> dict[str, str]:
        """By open id. Empty if the app lacks the scope."""
        now = time.monotonic()
        self._names = {key: held for key, held in self._names.items() if now - held[0] < NAMES_LAST_SECONDS}
        at, names = self._names.get(chat, (None, {}))
        if at is None or (needed not in names and now - at > ASK_AGAIN_AFTER_SECONDS):
            try:
                names = await self._all_names(chat)
            except ChannelError as error:
                log.warning("A group's members could not be looked up: %s", error)
            self._names[chat] = now, names
        return names

    async def _all_names(self, chat: str) -> dict[str, str]:
        names, query = dict[str, str](), {"member_id_type": "open_id", "page_size": "100"}
        for _ in range(MOST_PAGES):
            page = await self._api.call("GET", f"{_path(chat)}/members?{urlencode(query)}")
            names |= {each["member_id"]: each.get("name") or "" for each in page.get("items") or ()}
            if not page.get("has_more"):
                break
            query["page_token"] = page["page_token"]
        return names

    async def is_admin(self, chat: str, sender: str) -> bool:
        try:
            about: Json = await self._api.call("GET", f"{_path(chat)}?user_id_type=open_id")
        except NotPermitted as error:
            log.warning("A group's admins could not be looked up: %s", error)
            return False
        return sender in (about.get("owner_id"), *(about.get("user_manager_id_list") or ()))

    async def leave(self, chat: str) -> None:
        try:
            await self._api.call("DELETE", f"{_path(chat)}/members?member_id_type=app_id", {"id_list": [self._app_id]})
        except (Refused, NotPermitted, GoneForGood) as error:
            log.warning("Kept could not leave a group, and stays silent in it: %s", error)


def _path(chat: str) -> str:
    return f"/im/v1/chats/{quote(chat, safe='')}"
