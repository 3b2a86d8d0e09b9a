"""Who may read a file that takes the place of another."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path


def settle_access(new: Path, former: Path, default: int | None = None) -> None:
    """Give `new` the mode, group and owner of `former`, which it is about to replace.

    Where there is nothing to replace, a file gets the mode `default` if one is given. Libraries that write through a
    temporary file, as safetensors does, would leave it private. A folder's contents are settled name by name.
    """
    if sys.platform == "win32":  # Access is inherited from the folder there, and a mode says only "read-only".
        return
    is_folder = new.is_dir()
    for each in new.iterdir() if is_folder else ():
        settle_access(each, former / each.name, default)
    # Some disks, such as FAT and network shares, have one mode for all files and refuse to change it.
    with suppress(OSError):
        if former.exists() and former.is_dir() == is_folder:
            copy_access(new, former.stat())
        elif default is not None and not is_folder:
            new.chmod(default)


def copy_access(new: Path, former: os.stat_result) -> None:
    """Give `new` the mode, group and owner that another file had, as far as this user may."""
    mode = stat.S_IMODE(former.st_mode) & (0o7777 if new.is_dir() else 0o777)
    if sys.platform != "win32":
        # Only root can give a file away, and only a member can give it to a group.
        for owner in (former.st_uid, -1):
            with suppress(OSError):
                os.chown(new, owner, former.st_gid)
                break
    if new.stat().st_gid != former.st_gid:  # Another group gets no more than everyone had.
        mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    new.chmod(mode)
