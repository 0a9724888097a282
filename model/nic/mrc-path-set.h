// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_PATH_SET_H
#define MRC_PATH_SET_H

#include "ns3/mrc-clock.h"
#include "ns3/mrc-frame.h"
#include "ns3/mrc-pool.h"

#include <vector>

namespace ns3::mrc
{

/**
 * The paths from one NIC to one other, numbered from 0 on each port.
 *
 * A path's address is computed from its number when a packet leaves, so none is stored. Wherever
 * the topology allows it, the same number names the same switches from the other end.
 */
class PathSet : public SimpleRefCount<PathSet>, public Pooled
{
  public:
    /// The most paths that a port can have to one destination.
    static constexpr uint32_t MAX_PATHS = 0xFFFF;

    virtual ~PathSet() = default;

    /// The number of paths that leave by a port.
    virtual uint32_t Count(uint32_t port) const = 0;

    /// The flow label and source port that a path's packets carry, and replies echo.
    virtual uint32_t EntropyOf(uint32_t port, uint32_t path) const;

    /// The inverse of EntropyOf. The result may be out of range.
    virtual uint32_t PathOf(uint32_t entropy) const;

    /// Give a frame the outer header of a source-routed path. Other paths need none.
    virtual void Encapsulate(Frame& frame, uint32_t port, uint32_t path) const;

    /// The uSIDs of a source-routed path; empty where the switches choose the way.
    virtual std::vector<uint16_t> Usids(uint32_t port, uint32_t path) const;

    /// Put a frame on a path, and set its lengths.
    void Address(Frame& frame, uint32_t port, uint32_t path) const
    {
        frame.entropy = EntropyOf(port, path);
        Encapsulate(frame, port, path);
        frame.SetLengths();
    }

    /// The number of the path that goes back the way a frame came. The port must have paths.
    uint32_t Mirror(const Frame& frame, uint32_t port) const
    {
        return PathOf(frame.entropy) % Count(port);
    }
};

/// Paths through switches that hash each packet's entropy (ECMP). Two may turn out to be the same.
class HashedPaths : public PathSet
{
  public:
    uint32_t Count(uint32_t port) const override;
    uint32_t EntropyOf(uint32_t port, uint32_t path) const override;
};

/// Throw unless a packet can carry these uSIDs.
void CheckUsidPath(const std::vector<uint16_t>& usids);

/// Source-routed paths that the user has listed, each as its uSIDs.
class ListedPaths : public PathSet
{
  public:
    void Add(uint32_t port, std::vector<uint16_t> usids);

    uint32_t Count(uint32_t port) const override;
    void Encapsulate(Frame& frame, uint32_t port, uint32_t path) const override;
    std::vector<uint16_t> Usids(uint32_t port, uint32_t path) const override;

  private:
    std::vector<std::vector<std::vector<uint16_t>>> m_paths; ///< By port, then path
};

/// Gives a NIC its static knowledge of the fabric, which a real node reads from a file.
class PathProvider : public SimpleRefCount<PathProvider>
{
  public:
    virtual ~PathProvider() = default;
    virtual Ptr<const PathSet> GetPaths(uint32_t source, uint32_t destination) const = 0;
    /// The base round trip between two hosts, given the source's BaseRtt attribute.
    virtual Picos GetBaseRtt(uint32_t source, uint32_t destination, Picos nicRtt) const = 0;
    /// The least base round trip of any two hosts, given the same attribute.
    virtual Picos GetShortestRtt(Picos nicRtt) const = 0;
};

} // namespace ns3::mrc

#endif // MRC_PATH_SET_H
