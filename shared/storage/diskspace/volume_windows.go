package diskspace

import "golang.org/x/sys/windows"

var fullErrors = []error{windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL}

func free(dir string) (available uint64, err error) {
	path, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return 0, err
	}
	err = windows.GetDiskFreeSpaceEx(path, &available, nil, nil)
	return available, err
}

// SyncDir does nothing: os.File cannot sync a directory on Windows, where NTFS journals names.
func SyncDir(string) error { return nil }
