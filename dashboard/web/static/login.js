// Whoever sees the login page is signed out, and so are this browser's other windows.

new BroadcastChannel("signed-out").postMessage(null);
