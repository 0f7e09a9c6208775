import com.sun.management.ThreadMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;

/** Estimates the time and the heap of a call, and errs on the high side. */
final class Meter {
    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private final List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();

    @SuppressWarnings("deprecation") // Its replacement needs Java 19.
    private final long mainThread = Thread.currentThread().getId();

    private long threadsBefore;
    private long wallBefore;
    private long cpuBefore;
    private long allocatedBefore;
    private long heapBefore;
    private long collectionsBefore;

    void start() {
        threadsBefore = threads.getTotalStartedThreadCount();
        wallBefore = System.nanoTime();
        cpuBefore = threads.getCurrentThreadCpuTime();
        allocatedBefore = threads.getThreadAllocatedBytes(mainThread);
        heapBefore = heapInUse();
        collectionsBefore = collections();
    }

    boolean sawThreadStart() {
        return threads.getTotalStartedThreadCount() != threadsBefore;
    }

    /** A thread takes its counters with it when it ends, so wall time stands in for them. */
    long cpuMicros() {
        long nanos = sawThreadStart()
                ? System.nanoTime() - wallBefore
                : threads.getCurrentThreadCpuTime() - cpuBefore;
        return nanos / 1000;
    }

    /** All that was allocated counts, since the peak between two collections is not known. */
    long memoryKib() {
        if (!sawThreadStart()) {
            return (threads.getThreadAllocatedBytes(mainThread) - allocatedBefore) / 1024;
        }
        boolean collected = collections() != collectionsBefore;
        return (collected ? Runtime.getRuntime().totalMemory() : Math.max(0, heapInUse() - heapBefore)) / 1024;
    }

    private long collections() {
        long count = 0;
        for (GarbageCollectorMXBean collector : collectors) {
            count += collector.getCollectionCount();
        }
        return count;
    }

    private static long heapInUse() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
