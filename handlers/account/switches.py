"""The words with which a command is switched on or off."""

ON = ("on", "开", "开启", "打开")
OFF = ("off", "revoke", "stop", "关", "关闭", "关掉", "取消", "解除", "作废")
